package manifest

// ParseFound is Parse for a file that was found in a folder. It passes over the documents that are no Kubernetes objects.
func ParseFound(file string, data []byte) ([]*Object, error) {
	set := &Set{}
	if err := set.parse(file, data, true); err != nil {
		return nil, err
	}
	return set.Objects, nil
}

// TemplatePath is where the object keeps its pod template. It is empty for a pod.
func (o *Object) TemplatePath() (path []string, found bool) { return o.templatePath() }

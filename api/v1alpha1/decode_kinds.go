package v1alpha1

// UnmarshalJSON reads what it can, and notes the rest in Faults.
func (o *Expectation) UnmarshalJSON(data []byte) error {
	type plain Expectation
	return decode(data, (*plain)(o), &o.Faults)
}

// GetFaults returns what is wrong with the stored object.
func (o *Expectation) GetFaults() Faults { return o.Faults }

// UnmarshalJSON reads what it can, and notes the rest in Faults.
func (o *Journal) UnmarshalJSON(data []byte) error {
	type plain Journal
	return decode(data, (*plain)(o), &o.Faults)
}

// GetFaults returns what is wrong with the stored object.
func (o *Journal) GetFaults() Faults { return o.Faults }

// UnmarshalJSON reads what it can, and notes the rest in Faults.
func (o *Project) UnmarshalJSON(data []byte) error {
	type plain Project
	return decode(data, (*plain)(o), &o.Faults)
}

// GetFaults returns what is wrong with the stored object.
func (o *Project) GetFaults() Faults { return o.Faults }

// UnmarshalJSON reads what it can, and notes the rest in Faults.
func (o *Settings) UnmarshalJSON(data []byte) error {
	type plain Settings
	return decode(data, (*plain)(o), &o.Faults)
}

// GetFaults returns what is wrong with the stored object.
func (o *Settings) GetFaults() Faults { return o.Faults }

// UnmarshalJSON reads what it can, and notes the rest in Faults.
func (o *SizeClass) UnmarshalJSON(data []byte) error {
	type plain SizeClass
	return decode(data, (*plain)(o), &o.Faults)
}

// GetFaults returns what is wrong with the stored object.
func (o *SizeClass) GetFaults() Faults { return o.Faults }

// UnmarshalJSON reads what it can, and notes the rest in Faults.
func (o *Sizing) UnmarshalJSON(data []byte) error {
	type plain Sizing
	err := decode(data, (*plain)(o), &o.Faults)
	o.Faults = append(o.Faults, o.Spec.unusable()...)
	return err
}

// GetFaults returns what is wrong with the stored object.
func (o *Sizing) GetFaults() Faults { return o.Faults }

// UnmarshalJSON reads what it can, and notes the rest in Faults.
func (o *SizingPolicy) UnmarshalJSON(data []byte) error {
	type plain SizingPolicy
	return decode(data, (*plain)(o), &o.Faults)
}

// GetFaults returns what is wrong with the stored object.
func (o *SizingPolicy) GetFaults() Faults { return o.Faults }

// UnmarshalJSON reads what it can, and notes the rest in Faults.
func (o *Tally) UnmarshalJSON(data []byte) error {
	type plain Tally
	return decode(data, (*plain)(o), &o.Faults)
}

// GetFaults returns what is wrong with the stored object.
func (o *Tally) GetFaults() Faults { return o.Faults }

// UnmarshalJSON reads what it can, and notes the rest in Faults.
func (o *UsageHistory) UnmarshalJSON(data []byte) error {
	type plain UsageHistory
	return decode(data, (*plain)(o), &o.Faults)
}

// GetFaults returns what is wrong with the stored object.
func (o *UsageHistory) GetFaults() Faults { return o.Faults }

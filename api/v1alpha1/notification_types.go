package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// NotificationSecretName is the Secret, in the operator's namespace, that holds
// the receivers' addresses and passwords under keys such as NAME.url.
const NotificationSecretName = "trimtab-notifications"

// AnnotationTestReceiver on Settings asks the operator for a test message. Its
// value is NAME/ID: the receiver, and any text that differs from the last request's. Commas go between several.
const AnnotationTestReceiver = "trimtab.dev/test-receiver"

// Notifications says where alerts are sent.
type Notifications struct {
	// MinSeverity is the lowest severity that is sent.
	// +optional
	// +kubebuilder:default=warning
	MinSeverity Severity `json:"minSeverity,omitempty"`
	// ClusterName tells this cluster's messages from those of others.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	ClusterName string `json:"clusterName,omitempty"`
	// TroubleshootingURL is where your people read Trimtab's troubleshooting page, such as the console's /troubleshooting.
	// Each alert links to its section there.
	// +optional
	// +kubebuilder:validation:MaxLength=500
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^[:space:]<>|#]+$')",message="give a whole address that starts with https:// or http://, with no # in it"
	TroubleshootingURL string `json:"troubleshootingURL,omitempty"`
	// Receivers lists the destinations. Their addresses are in the Secret trimtab-notifications.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	Receivers []Receiver `json:"receivers,omitempty"`
}

// ReceiverType is how a receiver is reached.
// +kubebuilder:validation:Enum=Slack;Webhook;Mail
type ReceiverType string

// The types of receiver.
const (
	ReceiverSlack   ReceiverType = "Slack"
	ReceiverWebhook ReceiverType = "Webhook"
	ReceiverMail    ReceiverType = "Mail"
)

// Receiver is one destination for alerts.
type Receiver struct {
	// Name starts the receiver's keys in the Secret, as in NAME.url.
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')",message="use lower-case letters, digits and dashes, with no dash at either end"
	Name string `json:"name"`
	// Type is how the receiver is reached.
	Type ReceiverType `json:"type"`
	// MinSeverity replaces the general minimum for this receiver.
	// +optional
	MinSeverity Severity `json:"minSeverity,omitempty"`
	// Namespaces confines the receiver to these namespaces, by name or glob.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^[]a-z0-9*?^[-]+$')",message="this can match no namespace: give a lower-case name, or a pattern such as shop-*"
	Namespaces []string `json:"namespaces,omitempty"`
}

// NotificationsStatus is how delivery is going.
type NotificationsStatus struct {
	// SecretNamespace is where the operator looks for the Secret trimtab-notifications.
	// +optional
	SecretNamespace string `json:"secretNamespace,omitempty"`
	// Receivers has one item for each receiver.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	Receivers []ReceiverStatus `json:"receivers,omitempty"`
}

// ReceiverStatus is how delivery to one receiver is going.
type ReceiverStatus struct {
	// Name is the receiver's name.
	Name string `json:"name"`
	// Pending is the number of alerts that a failure holds back.
	// +optional
	Pending int32 `json:"pending,omitempty"`
	// Lost counts the alerts that the receiver, or one of its mail recipients, will never get.
	// +optional
	Lost int64 `json:"lost,omitempty"`
	// LostAt is when the latest of them was lost.
	// +optional
	LostAt *metav1.Time `json:"lostAt,omitempty"`
	// DeliveredAt is when the receiver last accepted alerts.
	// +optional
	DeliveredAt *metav1.Time `json:"deliveredAt,omitempty"`
	// Error is why the latest attempt failed, or which mail recipients were refused. It is empty after a full success.
	// +optional
	Error string `json:"error,omitempty"`
	// TestID is the ID of the latest test request that was answered.
	// +optional
	TestID string `json:"testID,omitempty"`
	// TestError is why that test failed. It is empty if the message was accepted.
	// +optional
	TestError string `json:"testError,omitempty"`
	// TestedAt is when that test was made.
	// +optional
	TestedAt *metav1.Time `json:"testedAt,omitempty"`
}

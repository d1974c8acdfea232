"""What `tf.keras` has besides layers: settings that go by name, models, and the backend."""

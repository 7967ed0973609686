"""Training a potential on labels, and measuring its errors."""

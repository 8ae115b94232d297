"""What the loop API needs beyond the policy."""

"""Says what each call and text is for, alike for every format."""

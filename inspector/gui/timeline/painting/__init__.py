"""The painters of the timeline's rows and of what stands over them."""

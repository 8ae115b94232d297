"""Pictures, reports and tables to hand to others."""

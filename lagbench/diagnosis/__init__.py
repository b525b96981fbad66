"""What can be said about data that have no known truth."""

"""What can be done with an open store, a file for each verb."""

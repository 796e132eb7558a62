"""A study's plan: what each job reads, writes and needs, and the call that it makes."""

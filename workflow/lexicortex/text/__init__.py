"""Continuous text from a scan, after Tang, LeBel, Jain and Huth 2023."""

"""The tables, figures and page of a captioning study."""

"""Tables and figures. Each is a view of saved results, and none fits anything."""

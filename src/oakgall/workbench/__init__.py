"""The workbench: a local web site whose routes parse, call the library and show the result."""

"""The workbench: a local web site whose routes parse, call one workflow and show the result."""

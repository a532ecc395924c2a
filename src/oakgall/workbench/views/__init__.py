"""One module for each part of the workbench, with its pages and its part of the JSON API."""

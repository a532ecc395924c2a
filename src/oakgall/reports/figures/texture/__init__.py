"""The figures and tables of Licata, Psarrou and Kokla (ICDAR 2009), drawn for the user's own pages."""

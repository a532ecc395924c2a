"""From files, pages and stored impressions to the pictures that workflows analyse and show."""

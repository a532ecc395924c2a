"""Image operations that ornaments and inks both use."""

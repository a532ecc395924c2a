"""What kind of ink is this? `fading` measures what infrared leaves of it, and `kinds` says what fits."""

"""The app. The only Textual."""

import os

# Textual paints on a timer, so at its usual 60 frames a second a key can wait 16 ms for nothing.
os.environ.setdefault("TEXTUAL_FPS", "250")

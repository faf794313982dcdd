"""The app. The only Textual."""

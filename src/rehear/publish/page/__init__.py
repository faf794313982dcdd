"""The page of a published result of format 4, for a buyer or a regulator who has never seen rehear.

`verify` writes the page again and compares the two byte for byte. So it may depend on nothing outside the zip, and
once released it must not change. That is why it has sentences of its own, and shares none with the app.
`document.py` puts its sections in order.
"""

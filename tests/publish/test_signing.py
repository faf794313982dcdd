import subprocess

import pytest

from rehear.publish import signing


@pytest.mark.parametrize("passphrase", ["", "open sesame"])
def test_identity_needs_no_passphrase(tmp_path, passphrase):
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-C", "ana (work)", "-f", key], check=True)
    found = signing.identity(key)
    assert found == signing.identity(tmp_path / "key.pub")
    assert found.comment == "ana (work)"
    subprocess.run(["ssh-keygen", "-q", "-p", "-P", passphrase, "-N", "", "-f", key], check=True)
    assert found.fingerprint == signing.signer(b"text", signing.sign(b"text", key), None)

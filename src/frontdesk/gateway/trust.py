"""Which TLS certificates are taken for a gateway's."""

import ssl
from pathlib import Path

lazy from cryptography import x509

from frontdesk.core.errors import SettingsError


def context(ca_file: Path) -> ssl.SSLContext:
    try:
        pem = ca_file.expanduser().read_bytes()
        trusting = ssl.create_default_context(cafile=ca_file.expanduser())
        trusting.check_hostname = _names_matter(pem)
    except OSError, ValueError:
        raise SettingsError(
            "The gateway's caFile is not a PEM certificate that can be read."
        ) from None
    trusting.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    # Python's strict mode asks for extensions that OpenClaw's own certificate lacks.
    trusting.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return trusting


def _names_matter(pem: bytes) -> bool:
    """OpenClaw's own certificate names no host: only the gateway has its key, and that suffices."""
    subjects = [each.subject.rfc4514_string() for each in x509.load_pem_x509_certificates(pem)]
    return subjects != ["CN=openclaw-gateway"]

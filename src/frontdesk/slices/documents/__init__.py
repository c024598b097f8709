"""A slice that searches documents, and gives the passages that answer, each with its link."""

from frontdesk.slices.documents.define import Document, document_slice

__all__ = ["Document", "document_slice"]

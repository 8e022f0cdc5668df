"""Turns the bytes of what players send, such as .docx, .pdf and .xlsx, into text. No file is opened here."""

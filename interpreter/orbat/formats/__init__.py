"""Turns the files that players send, such as .docx, .pdf and .xlsx, into plain roster text."""

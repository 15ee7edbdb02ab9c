"""The Python that bots are written in, so that a check on a later one agrees with the server's."""

import sys

VERSION = (3, 11)

_REMOVED_AFTER_3_11 = """
    aifc asynchat asyncore audioop cgi cgitb chunk crypt distutils imghdr imp lib2to3 mailcap msilib
    nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau telnetlib uu xdrlib
"""
STDLIB = sys.stdlib_module_names | set(_REMOVED_AFTER_3_11.split())

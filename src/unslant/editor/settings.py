"""Where the server listens, and what one request may hold."""

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8765

MAX_BODY_BYTES = 500_000  # ten times a long feature
MAX_UPLOAD_BYTES = 20_000_000  # a Word file may hold pictures
MAX_OPENED_CHARS = 200_000  # leaves room in a body for accents and tracked changes
BODY_LIMITS = {
    "/api/open": MAX_UPLOAD_BYTES,
    "/api/verify": 3 * MAX_BODY_BYTES,  # the text, its original, and the wordings that were offered
}

"""Sign-in, REST, SSE, the socket and the pages. Encoders only: the rules live below."""

"""The concierge in the Vercel AI SDK's protocol, for `useChat` and assistant-ui."""

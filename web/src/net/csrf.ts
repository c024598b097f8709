const USUAL_HEADER = "X-CSRFToken";

/** The header that a host's CSRF middleware wants. The cookie is read anew, as hosts rotate it. */
export function csrfHeader(csrf: {
  header?: string | null;
  token?: string | null;
  cookie?: string | null;
}) {
  const token = csrf.token || (csrf.cookie && cookieNamed(csrf.cookie));
  return token ? { [csrf.header || USUAL_HEADER]: token } : {};
}

function cookieNamed(name: string): string | undefined {
  const pair = document.cookie.split("; ").find((other) => other.startsWith(`${name}=`));
  const value = pair?.slice(name.length + 1).replace(/^"(.*)"$/, "$1");
  return value && decodeURIComponent(value);
}

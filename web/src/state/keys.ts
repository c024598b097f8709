// crypto.randomUUID is missing on plain HTTP, where many internal tools live.
export const newKey = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

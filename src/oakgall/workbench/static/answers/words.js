const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Tell whether a text has each of the words, whatever their case and accents. */
export const holdsWords = (text, words) => plain(words).split(/\s+/).every((word) => plain(text).includes(word));

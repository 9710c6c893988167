// Encrypts and authenticates a file with AES-256-GCM. The result is the header, the encrypted bytes and the tag.

import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from 'node:crypto';
import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const SALT_BYTES = 16;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** The header is this name of the format, the salt and the nonce. */
const FORMAT = Buffer.from('pawl-state-1\n');
const HEADER_BYTES = FORMAT.length + SALT_BYTES + NONCE_BYTES;

export async function encryptFile(from: string, to: string, secret: string): Promise<void> {
  const header = Buffer.concat([FORMAT, randomBytes(SALT_BYTES + NONCE_BYTES)]);
  const { key, nonce } = deriveKey(header, secret);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(header);
  const partial = `${to}.new`;
  fs.writeFileSync(partial, header);
  await pipeline(fs.createReadStream(from), cipher, fs.createWriteStream(partial, { flags: 'a' }));
  fs.appendFileSync(partial, cipher.getAuthTag());
  fs.renameSync(partial, to);
}

/** Returns false if the secret is wrong or the file has been changed. What is in `to` must then not be used. */
export async function decryptFile(from: string, to: string, secret: string): Promise<boolean> {
  const tagAt = fs.statSync(from).size - TAG_BYTES;
  if (tagAt <= HEADER_BYTES) return false;
  const header = readBytes(from, 0, HEADER_BYTES);
  const { key, nonce } = deriveKey(header, secret);
  const decipher = createDecipheriv(CIPHER, key, nonce).setAAD(header);
  decipher.setAuthTag(readBytes(from, tagAt, TAG_BYTES));
  try {
    const encrypted = fs.createReadStream(from, { start: HEADER_BYTES, end: tagAt - 1 });
    await pipeline(encrypted, decipher, fs.createWriteStream(to));
    return true;
  } catch (error) {
    // A tag that does not match has no error code. Every other failure here is a system call's.
    if (error instanceof Error && 'syscall' in error) throw error;
    return false;
  }
}

function deriveKey(header: Buffer, secret: string): { key: Buffer; nonce: Buffer } {
  const salt = header.subarray(FORMAT.length, -NONCE_BYTES);
  return { key: scryptSync(secret, salt, KEY_BYTES), nonce: header.subarray(-NONCE_BYTES) };
}

function readBytes(file: string, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.readSync(descriptor, bytes, 0, length, position);
    return bytes;
  } finally {
    fs.closeSync(descriptor);
  }
}

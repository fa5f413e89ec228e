// The testee for the TypeScript binding.
import { Readable } from "node:stream";

import { createRegistry, fromBinary, fromJsonString, toBinary, toJsonString } from "@bufbuild/protobuf";
import type { DescMessage, Message } from "@bufbuild/protobuf";
import { fromText, toText } from "@bufbuild/protobuf/txtpb";
import { sizeDelimitedDecodeStream, sizeDelimitedEncode } from "@bufbuild/protobuf/wire";
import {
  file_bfckit_memory_v1_dump,
  file_bfckit_memory_v1_step_stats,
  file_bfckit_profile_v1_xspace,
} from "bfckit-schema";

const registry = createRegistry(
  file_bfckit_memory_v1_dump,
  file_bfckit_memory_v1_step_stats,
  file_bfckit_profile_v1_xspace,
);

const readers: Record<string, (schema: DescMessage, body: Buffer) => Message[] | AsyncIterable<Message>> = {
  binary: (schema, body) => [fromBinary(schema, body)],
  delimited: (schema, body) => sizeDelimitedDecodeStream(schema, Readable.from([body])),
  json: (schema, body) => [fromJsonString(schema, body.toString())],
  text: (schema, body) => [fromText(schema, body.toString())],
};

const writers: Record<string, (schema: DescMessage, message: Message) => Uint8Array> = {
  binary: toBinary,
  delimited: sizeDelimitedEncode,
  fields: (schema, message) => Buffer.from(toJsonString(schema, message) + "\n"),
  json: (schema, message) => Buffer.from(toJsonString(schema, message)),
  text: (schema, message) => Buffer.from(toText(schema, message)),
};

async function convert(fullName: string, source: string, target: string, body: Buffer): Promise<Buffer> {
  const schema = registry.getMessage(fullName);
  if (schema === undefined) {
    throw new Error(`unknown message: ${fullName}`);
  }
  let messages: Message[];
  try {
    messages = await Array.fromAsync(readers[source](schema, body));
  } catch (error) {
    return Buffer.from(`refused\n${error}`);
  }
  return Buffer.concat([Buffer.from("ok\n"), ...messages.map((message) => writers[target](schema, message))]);
}

async function answer(frame: Buffer): Promise<Buffer> {
  const end = frame.indexOf("\n");
  const [request, fullName, source, target] = frame.subarray(0, end).toString().split(" ");
  switch (request) {
    case "features":
      return Buffer.from("ok\nbinary fields delimited json text");
    case "convert":
      return convert(fullName, source, target, frame.subarray(end + 1));
    default:
      throw new Error(`unknown request: ${request}`);
  }
}

let pending = Buffer.alloc(0);
for await (const block of process.stdin) {
  pending = Buffer.concat([pending, block]);
  // The runner waits for each reply, so no more than one request is ever pending.
  if (pending.length >= 4 && pending.length === 4 + pending.readUInt32LE()) {
    const reply = await answer(pending.subarray(4));
    const prefix = Buffer.alloc(4);
    prefix.writeUInt32LE(reply.length);
    process.stdout.write(Buffer.concat([prefix, reply]));
    pending = Buffer.alloc(0);
  }
}

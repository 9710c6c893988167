// One reply of the scripted model, as the stream events of each vendor's API.

/** `input` leaves out what was read from or written to the cache. */
export interface Usage {
  input: number;
  cached: number;
  cacheWrite: number;
  output: number;
}

export interface Reply {
  id: string;
  model: string;
  text?: string;
  /** A string as input makes a free-form call. */
  call?: { name: string; namespace?: string; input: unknown };
  usage: Usage;
}

export function anthropicMessages({ id, model, text, call, usage }: Reply) {
  const blocks = [
    text && [
      { type: 'text', text: '' },
      { type: 'text_delta', text },
    ],
    call && [
      { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
    ],
  ].filter(Array.isArray);
  const billed = {
    input_tokens: usage.input,
    cache_read_input_tokens: usage.cached,
    cache_creation_input_tokens: usage.cacheWrite,
  };
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], stop_reason: null };
  return [
    { type: 'message_start', message: { ...message, usage: { ...billed, output_tokens: 1 } } },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    {
      type: 'message_delta',
      delta: { stop_reason: call ? 'tool_use' : 'end_turn', stop_sequence: null },
      usage: { ...billed, output_tokens: usage.output },
    },
    { type: 'message_stop' },
  ];
}

export function openaiResponses({ id, model, text, call, usage }: Reply) {
  const items: object[] = [];
  if (text)
    items.push({ type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] });
  if (call) {
    const { input, ...named } = call;
    const form =
      typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) };
    items.push({ ...form, ...named, id: `fc_${id}`, call_id: `call_${id}` });
  }
  const allInput = usage.input + usage.cached + usage.cacheWrite;
  const billed = {
    input_tokens: allInput,
    input_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.cacheWrite },
    output_tokens: usage.output,
    total_tokens: allInput + usage.output,
  };
  const response = { id: `resp_${id}`, object: 'response', model };
  return [
    { type: 'response.created', response },
    ...items.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
    { type: 'response.completed', response: { ...response, status: 'completed', output: items, usage: billed } },
  ];
}

export function geminiContent({ model, text, call, usage }: Reply) {
  const parts = [text && { text }, call && { functionCall: { name: call.name, args: call.input } }].filter(Boolean);
  const allInput = usage.input + usage.cached + usage.cacheWrite;
  // Thinking is billed as output, and counted apart from it.
  const thoughts = Math.floor(usage.output / 5);
  const usageMetadata = {
    promptTokenCount: allInput,
    cachedContentTokenCount: usage.cached,
    candidatesTokenCount: usage.output - thoughts,
    thoughtsTokenCount: thoughts,
    totalTokenCount: allInput + usage.output,
  };
  const candidates = [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }];
  return { candidates, usageMetadata, modelVersion: model };
}

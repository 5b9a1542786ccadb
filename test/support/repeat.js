/** A job that does its work several times on one device, each time on buffers of its own. The last keeps the names. */
export function repeated({ code, buffers, dispatches }, times) {
  const rounds = Array.from({ length: times }, (_, round) => {
    const rename = (name) => (round === times - 1 ? name : `${name} of round ${round}`);
    const renaming = (addressOf) => (name) => addressOf(rename(name));
    return {
      buffers: buffers.map((buffer) => ({
        ...buffer,
        name: rename(buffer.name),
        initialize: (bytes, addressOf) => buffer.initialize(bytes, renaming(addressOf)),
      })),
      dispatches: dispatches.map((dispatch) => ({
        ...dispatch,
        argumentBytes: (addressOf) => dispatch.argumentBytes(renaming(addressOf)),
      })),
    };
  });
  return { code, buffers: rounds.flatMap((one) => one.buffers), dispatches: rounds.flatMap((one) => one.dispatches) };
}

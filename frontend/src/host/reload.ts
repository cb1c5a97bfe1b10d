interface HostMessage {
  type: string;
  id: number;
  isReply: boolean;
}

/** Calls back on TensorBoard's reload button and its automatic reload, through its plugin message channel. */
export function watchReloadButton(onReload: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data }: MessageEvent<string>) => {
    const { type, id, isReply } = JSON.parse(data) as HostMessage;
    if (isReply) return;
    // The host keeps every message until it is answered.
    port1.postMessage(JSON.stringify({ type, id, payload: null, error: null, isReply: true }));
    if (type === 'experimental.DataReloaded') onReload();
  };
  parent.postMessage('experimental.bootstrap', location.origin, [port2]);
}

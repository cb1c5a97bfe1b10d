/** False if the browser allows no copying. Call it soon after a click or a key, which the browser asks for. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await parent.navigator.clipboard.writeText(text);
    return true;
  } catch {
    // There is no `navigator.clipboard` over plain HTTP to another machine, and most notebooks' frames may not use it.
    return copyByCommand(text);
  }
}

function copyByCommand(text: string): boolean {
  let isCopied = false;
  const supply = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
    event.stopPropagation(); // The source editor would put its own selection there.
    isCopied = event.clipboardData !== null;
  };
  document.addEventListener('copy', supply, true);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else copies outside a secure context.
  const isAllowed = document.execCommand('copy');
  document.removeEventListener('copy', supply, true);
  return isAllowed && isCopied;
}

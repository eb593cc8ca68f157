// A file may be dropped anywhere. One that missed a zone would otherwise replace the page.

/** `take` gets the dropped files, and `hover` hears whether any are over the page. Both replace the last ones. */
export function onDrop(take, hover) {
  const dragged = (over) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    hover?.(over);
    if (event.type === "drop") take([...event.dataTransfer.files]);
  };
  Object.assign(document, { ondragover: dragged(true), ondragleave: dragged(false), ondrop: dragged(false) });
}

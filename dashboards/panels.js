// Shows the markup that panels.py built, and reports clicks: on a tag with a pick, or as corners.

const SVG = "http://www.w3.org/2000/svg";

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  let root = parentElement.querySelector(".panel");
  if (!root) {
    root = parentElement.appendChild(document.createElement("div"));
    root.className = "panel";
    root.corners = [];
    if (data.scrollsUp) {
      document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
    }
  }
  if (root.markup !== data.markup) {
    root.innerHTML = root.markup = data.markup;
  }
  const scene = data.mostCorners ? root.querySelector("svg") : null;
  if (scene) {
    outline(scene, root.corners);
  }
  root.onclick = ({ target, clientX, clientY }) => {
    const picked = target.closest("[data-pick]");
    if (picked) {
      setTriggerValue("picked", JSON.parse(picked.dataset.pick));
    } else if (scene && (target.dataset.tool || scene.contains(target))) {
      if (target.dataset.tool) {
        root.corners = target.dataset.tool === "undo" ? root.corners.slice(0, -1) : [];
      } else {
        const place = new DOMPoint(clientX, clientY).matrixTransform(scene.getScreenCTM().inverse());
        const { width, height } = scene.viewBox.baseVal;
        const corner = [within(place.x, width), within(place.y, height)];
        root.corners = [...root.corners.slice(0, data.mostCorners - 1), corner];
      }
      outline(scene, root.corners);
      setStateValue("corners", root.corners);
    }
  };
}

// A click near the picture's edge means the edge, which is hard to hit exactly.
function within(value, most) {
  return value < 0.015 * most ? 0 : value > 0.985 * most ? most : Number(value.toPrecision(5));
}

function outline(scene, corners) {
  scene.querySelectorAll(".draft").forEach((old) => old.remove());
  const add = (name, marks) => {
    const shape = scene.appendChild(document.createElementNS(SVG, name));
    Object.entries({ class: "draft", ...marks }).forEach((mark) => shape.setAttribute(...mark));
  };
  add("polygon", { points: corners.join(" ") });
  corners.forEach(([cx, cy]) => add("circle", { cx, cy, r: scene.viewBox.baseVal.width / 150 }));
}

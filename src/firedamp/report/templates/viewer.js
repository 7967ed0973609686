// Balls and sticks as Plotly meshes: snapshots of the box, and animations of reactions.
const BOND_RATIO = 1.3;  // bond cut-off over the sum of the radii
const add = (a, b, factor = 1) => a.map((x, k) => x + factor * b[k]);
const cross = (a, b) => [1, 2, 0].map(k => a[k] * b[(k + 1) % 3] - a[(k + 1) % 3] * b[k]);
const normalize = a => add([0, 0, 0], a, 1 / Math.hypot(...a));

function createMesh(name, color) {
  return {
    type: "mesh3d", name, color, x: [], y: [], z: [], i: [], j: [], k: [],
    showlegend: true, hoverinfo: "name", lightposition: {x: 300, y: 1000, z: 2000},
    lighting: {ambient: .55, diffuse: .65, specular: .25, roughness: .5, facenormalsepsilon: 0, vertexnormalsepsilon: 0},
  };
}

// A surface of revolution about an axis, from rings of [height, radius].
function addSurfaceOfRevolution(target, base, axis, rings, sides) {
  const u = normalize(cross(axis, Math.abs(axis[0]) < .9 ? [1, 0, 0] : [0, 1, 0])), v = cross(axis, u);
  rings.forEach(([height, radius], ring) => {
    const first = target.x.length;
    for (let side = 0; side < sides; side++) {
      const angle = 2 * Math.PI * side / sides, current = first + side, next = first + (side + 1) % sides;
      const [x, y, z] = add(add(add(base, axis, height), u, radius * Math.cos(angle)), v, radius * Math.sin(angle));
      target.x.push(x); target.y.push(y); target.z.push(z);
      if (ring) {
        target.i.push(current, current); target.j.push(current - sides, next - sides); target.k.push(next - sides, next);
      }
    }
  });
}

function addBallsAndSticks(elements, numbers, positions, getMesh, size, sides) {
  const radii = numbers.map(number => elements[number].radius), rings = sides / 2;
  positions.forEach((position, a) => {
    const radius = size * (.17 + .3 * radii[a]);
    const ball = Array.from({length: rings + 1}, (_, ring) => Math.PI * (ring + .001) / (rings + .002))
      .map(angle => [-radius * Math.cos(angle), radius * Math.sin(angle)]);
    addSurfaceOfRevolution(getMesh(a), position, [0, 0, 1], ball, sides);
    positions.forEach((other, b) => {
      const cutoff = BOND_RATIO * (radii[a] + radii[b]);
      if (a === b || Math.abs(other[0] - position[0]) > cutoff) return;
      const bond = add(other, position, -1), length = Math.hypot(...bond);
      if (length < cutoff) addSurfaceOfRevolution(getMesh(a), position, normalize(bond), [[0, .1 * size], [length / 2, .1 * size]], sides);
    });
  });
}

// Draws `meshes` in `container`. The camera stays as the user left it while `view` is the same.
function renderScene(container, meshes, half, distance, view) {
  const axis = {visible: false, range: [-half, half], showspikes: false};
  // The layout has the camera only once a drag ends, and an animation redraws during the drag.
  const current = container.dataset.view === view && container._fullLayout?.scene?._scene?.getCamera();
  const camera = current || {eye: {x: .45 * distance, y: .8 * distance, z: .4 * distance}};
  container.dataset.view = view;
  Plotly.react(container, meshes.filter(trace => trace.x.length), {
    scene: {xaxis: axis, yaxis: axis, zaxis: axis, aspectmode: "cube", camera, dragmode: "orbit"},
    margin: {l: 0, r: 0, t: 0, b: 0}, showlegend: true,
    legend: {orientation: "h", y: 0, yanchor: "top", uirevision: "fixed"}, font: {family: "system-ui, sans-serif"},
  }, {
    responsive: true, displaylogo: false, showSendToCloud: false, scrollZoom: false,
    toImageButtonOptions: {filename: container.id, scale: 3},
  });
}

const getExtent = points => 1 + points.reduce((maximum, p) => Math.max(maximum, ...p.map(Math.abs)), 0);

function bindSnapshotViewer(viewer) {
  const {elements, groups, snapshots} = readData(viewer), container = viewer.querySelector(".scene");

  function showSnapshot(index) {
    const {numbers, positions, cell, groups: groupIndices} = snapshots[index];
    const meshes = groups.map(([name, colour]) => createMesh(name, colour));
    addBallsAndSticks(elements, numbers, positions, atom => meshes[groupIndices[atom]], 1.5, 8);
    let corners = [];
    if (cell) {
      corners = [0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4].map(
        corner => cell.reduce((sum, edge, k) => add(sum, edge, (corner >> k & 1) - .5), [0, 0, 0]));
      const [x, y, z] = [0, 1, 2].map(k => corners.map(corner => corner[k]));
      meshes.push({type: "scatter3d", mode: "lines", x, y, z, line: {color: "#999", width: 2}, showlegend: false, hoverinfo: "skip"});
    }
    renderScene(container, meshes, getExtent([...corners, ...snapshots.flatMap(s => s.positions)]), 2.05, "box");
  }

  bindToggleButtons(viewer.querySelectorAll(".controls button"), showSnapshot);
  showSnapshot(snapshots.length - 1);
}

function bindClipViewer(viewer) {
  const {elements, clips} = readData(viewer), DURATION_SECONDS = 4;
  const [container, selector, slider, play, time] = [".scene", "select", "input", ".play", "output"].map(
    query => viewer.querySelector(query));
  let lastTimestamp = null;  // of the previous frame; null while paused

  function showFrame() {
    const {numbers, frames, times} = clips[selector.selectedIndex];
    const frame = Math.floor(slider.value), next = Math.min(frame + 1, frames.length - 1), fraction = slider.value - frame;
    const positions = frames[frame].map((p, atom) => add(p, add(frames[next][atom], p, -1), fraction));
    const meshes = Object.fromEntries(numbers.map(n => [n, createMesh(elements[n].symbol, elements[n].colour)]));
    addBallsAndSticks(elements, numbers, positions, atom => meshes[numbers[atom]], 1, 20);
    const heavy = frames.flatMap(points => points.filter((_, atom) => numbers[atom] > 1));
    const half = getExtent(frames.flat()), visibleHalf = Math.min(half, 1 + getExtent(heavy.length ? heavy : frames.flat()));
    renderScene(container, Object.values(meshes), half, 1.25 * visibleHalf / half, String(selector.selectedIndex));
    time.value = times ? `${Math.round(times[frame] + fraction * (times[next] - times[frame]))} fs` : "";
  }

  function selectClip() {
    slider.max = clips[selector.selectedIndex].frames.length - 1;
    slider.value = 0;
    showFrame();
  }

  function advanceClip(now) {
    if (lastTimestamp === null) return;
    slider.value = (+slider.value + slider.max * Math.max(now - lastTimestamp, 0) / 1000 / DURATION_SECONDS) % slider.max || 0;
    lastTimestamp = now;
    showFrame();
    requestAnimationFrame(advanceClip);
  }

  function setPlaying(playing) {
    if (playing && lastTimestamp === null) requestAnimationFrame(advanceClip);
    lastTimestamp = playing ? performance.now() : null;
    play.textContent = playing ? "Pause" : "Play";
  }

  play.addEventListener("click", () => setPlaying(lastTimestamp === null));
  slider.addEventListener("input", () => { setPlaying(false); showFrame(); });
  selector.addEventListener("change", selectClip);
  selectClip();
}

if (window.Plotly) {
  document.querySelectorAll(".snapshot-viewer").forEach(bindSnapshotViewer);
  document.querySelectorAll(".clip-viewer").forEach(bindClipViewer);
}

// Draws the data of page.py into the figure that holds this script. It needs no library.
const figure = document.currentScript.parentElement;
const data = JSON.parse(figure.querySelector("script[type='application/json']").textContent);
const [WIDTH, HEIGHT, FRAME] = [1000, 620, 12]; // pixels; numbers in a frame: three axes, an origin
const WORLD = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0];

const VERTEX = `#version 300 es
  uniform mat4x3 frame; uniform vec3 middle; uniform vec3 camera; // bearing, pitch, distance
  in vec3 corner; out vec3 seen;
  void main() {
    vec3 back = vec3(cos(camera.y) * vec2(cos(camera.x), sin(camera.x)), sin(camera.y));
    vec3 right = vec3(-sin(camera.x), cos(camera.x), 0);
    seen = (frame * vec4(corner, 1) - middle) * mat3(right, cross(back, right), back) / camera.z;
    float depth = 1.0 - seen.z;
    gl_Position = vec4(2.8 * seen.xy * vec2(${HEIGHT / WIDTH}, 1), depth - 0.04, depth);
    gl_PointSize = 3.0;
  }`;
const FRAGMENT = `#version 300 es
  precision highp float; uniform vec4 colour; uniform bool isLit; in vec3 seen; out vec4 pixel;
  void main() {
    vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
    float light = isLit ? 0.75 + 0.5 * dot(normal, normalize(vec3(-0.4, 0.7, 0.6))) : 1.0;
    pixel = vec4(colour.rgb * light, 1) * colour.a;
  }`;

function element(tag, properties) {
  const made = Object.assign(document.createElement(tag), properties);
  figure.insertBefore(made, figure.querySelector("figcaption"));
  return made;
}

const unpacked = (text) =>
  new Float32Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);

/** Returns `paint`, which takes what `upload` made. */
function painter(gl) {
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enableVertexAttribArray(0);
  gl.enable(gl.DEPTH_TEST);
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  const at = (name) => gl.getUniformLocation(program, name);
  return {
    upload(mode, corners) {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(corners), gl.STATIC_DRAW);
      return { mode, buffer, count: corners.length / 3 };
    },
    begin(camera) {
      gl.depthMask(true);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      gl.uniform3fv(at("middle"), camera.middle);
      gl.uniform3f(at("camera"), camera.bearing, camera.pitch, camera.distance);
    },
    paint({ mode, buffer, count }, colour, opacity = 1, frame = WORLD) {
      const shares = [1, 3, 5].map((place) => parseInt(colour.slice(place, place + 2), 16) / 255);
      gl.uniform4f(at("colour"), ...shares, opacity);
      gl.uniform1i(at("isLit"), mode === gl.TRIANGLES);
      gl.uniformMatrix4x3fv(at("frame"), false, frame);
      gl.depthMask(opacity === 1);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
      gl.drawArrays(mode, 0, count);
    },
  };
}

/** Returns a function that gives a part's frame at a row, or null while it is not there. */
function placer({ since, until, poses }) {
  const numbers = unpacked(poses);
  return (row) => {
    const first = Math.min((row - since) * FRAME, numbers.length - FRAME);
    return row >= since && row < until ? numbers.subarray(first, first + FRAME) : null;
  };
}

/** Returns a function that draws a row of the motions, as a camera sees it. */
function stage(gl) {
  const { upload, begin, paint } = painter(gl);
  const parts = data.parts.map((part) => ({
    ...part,
    drawn: upload(part.isCloud ? gl.POINTS : gl.TRIANGLES, unpacked(part.shape)),
    placeAt: part.track ? placer(part.track) : () => WORLD,
  }));
  const motions = data.motions.map((motion) => {
    const numbers = unpacked(motion.frames);
    const perRow = numbers.length / motion.rows;
    const tips = numbers.filter((_, index) => index % perRow >= perRow - 3);
    const frame = (row, number) =>
      numbers.subarray(Math.min(row, motion.rows - 1) * perRow + FRAME * number).subarray(0, FRAME);
    return { ...motion, frame, trail: upload(gl.LINE_STRIP, tips) };
  });
  const marks = Array.from({ length: 21 }, (_, index) => ((index - 10) * data.size) / 7);
  const [low, high] = [marks[0], marks[20]];
  const grid = marks.flatMap((mark) => [mark, low, 0, mark, high, 0, low, mark, 0, high, mark, 0]);
  const lines = [
    [upload(gl.LINES, data.hasFloor ? grid : []), "#d8d8d8"],
    [upload(gl.LINE_STRIP, unpacked(data.route)), "#222222"],
    [upload(gl.LINES, unpacked(data.goalLines)), data.colours.goal],
    ...motions.map((motion) => [motion.trail, motion.colour]),
  ];
  return (row, camera) => {
    const culprits = data.mishap && row >= data.mishap.row ? data.mishap.culprits : [];
    begin(camera);
    lines.forEach((line) => paint(...line));
    for (const { name, role, drawn, frame, isCloud, colour, placeAt } of parts) {
      const marked = culprits.includes(name) && data.colours.culprit;
      if (role === "arm") {
        motions.forEach((each) => paint(drawn, marked || each.colour, 1, each.frame(row, frame)));
      } else if (placeAt(row)) {
        const isClear = role === "obstacle" && !isCloud; // so that the arm shows inside a cage
        const opacity = isClear ? (marked ? 0.45 : 0.17) : 1;
        paint(drawn, marked || colour || data.colours[role], opacity, placeAt(row));
      }
    }
  };
}

function steer(canvas, camera, redraw) {
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = ({ buttons, shiftKey, movementX, movementY }) => {
    if (!buttons) return;
    if (shiftKey) {
      const [across, up] = [movementX, movementY].map((pixels) => (pixels * camera.distance) / 900);
      const move = [across * Math.sin(camera.bearing), -across * Math.cos(camera.bearing), up];
      camera.middle = camera.middle.map((place, axis) => place + move[axis]);
    } else {
      camera.bearing -= movementX / 150;
      camera.pitch = Math.min(Math.max(camera.pitch + movementY / 150, -1.57), 1.57);
    }
    redraw();
  };
  canvas.onwheel = (event) => {
    if (!event.ctrlKey) return; // or the page could not be scrolled past it
    event.preventDefault();
    camera.distance *= event.deltaY > 0 ? 1.1 : 1 / 1.1;
    redraw();
  };
}

const canvas = element("canvas", { width: WIDTH, height: HEIGHT });
const gl = canvas.getContext("webgl2", { preserveDrawingBuffer: true });
if (gl) {
  const last = Math.max(...data.motions.map((motion) => motion.rows)) - 1;
  const button = element("button", { textContent: "Play" });
  const slider = element("input", { type: "range", max: last, ariaLabel: "time" });
  const clock = element("output");
  for (const { name, colour } of data.motions.length > 1 ? data.motions : []) {
    element("span", { textContent: ` \u25a0 ${name}` }).style.color = colour;
  }
  const draw = stage(gl);
  const { middle, bearing, size } = data;
  const camera = { middle, bearing: bearing - 2, pitch: 0.4, distance: 2.5 * size };
  const show = (row = slider.valueAsNumber) => {
    slider.value = row;
    clock.value = data.period ? `${(row * data.period).toFixed(2)} s` : `pose ${row} of ${last}`;
    draw(row, camera);
  };
  let timer = null;
  const pause = () => {
    timer = clearInterval(timer);
    button.textContent = "Play";
  };
  const advance = () => (slider.valueAsNumber < last ? show(slider.valueAsNumber + 1) : pause());
  button.onclick = () => {
    if (timer) return pause();
    show(slider.valueAsNumber % last);
    timer = setInterval(advance, 2000 * (data.period ?? 0.02)); // at half speed
    button.textContent = "Pause";
  };
  slider.oninput = () => (pause(), show());
  steer(canvas, camera, show);
  show(data.mishap?.row ?? data.nearest ?? last);
} else {
  canvas.replaceWith("This view needs WebGL 2, which the browser lacks or has switched off.");
}

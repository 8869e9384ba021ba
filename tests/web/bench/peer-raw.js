// Not a library: the floor. Hand-written WebGL2, RGBA32F ping-pong WITH height-grid collision, drawn as GL_POINTS.
import { S, heightGrid, makeCanvas } from "./scenario.js";

const f = (x) => x.toFixed(6);
export function program(gl, vertex, fragment) {
  const p = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(
      shader,
      `#version 300 es\nprecision highp float; precision highp int; precision highp sampler2D;\n${source}`,
    );
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(p, shader);
  }
  gl.linkProgram(p);
  return p;
}

export async function create(count) {
  const gl = document.body.appendChild(makeCanvas()).getContext("webgl2", { antialias: false, depth: false });
  gl.getExtension("EXT_color_buffer_float");
  const W = 256,
    H = Math.max(1, Math.ceil(count / W)),
    grid = heightGrid();
  const texture = (format, w, h) => {
    const t = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, t);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, w, h);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    return t;
  };
  const states = [0, 1].map(() => {
    const fbo = gl.createFramebuffer(),
      textures = [texture(gl.RGBA32F, W, H), texture(gl.RGBA32F, W, H)];
    gl.bindFramebuffer(gl.FRAMEBUFFER, fbo);
    textures.forEach((t, i) => gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0 + i, gl.TEXTURE_2D, t, 0));
    gl.drawBuffers([gl.COLOR_ATTACHMENT0, gl.COLOR_ATTACHMENT1]);
    return { fbo, textures };
  });
  gl.activeTexture(gl.TEXTURE2);
  texture(gl.R32F, grid.size, grid.size);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, grid.size, grid.size, gl.RED, gl.FLOAT, grid.data);

  const step = program(
    gl,
    `void main() { gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., 0, 1); }`,
    `
    uniform sampler2D pos, vel, heights; uniform float dt; uniform uint tick;
    layout(location = 0) out vec4 P; layout(location = 1) out vec4 V; // P.w: life left, V.w: born before
    uint seed;
    float rnd() { seed = seed * 747796405u + 2891336453u; uint x = (seed ^ (seed >> 15)) * 2246822519u; return float((x ^ (x >> 13)) >> 8) / 16777216.; }
    float h(ivec2 c) { return texelFetch(heights, c, 0).r; }
    void main() {
      ivec2 id = ivec2(gl_FragCoord.xy);
      P = texelFetch(pos, id, 0); V = texelFetch(vel, id, 0);
      if (P.w <= 0.) {
        seed = uint(id.y * ${W} + id.x) * 2654435761u + tick * 40503u;
        float a = rnd() * 6.283185, s = sqrt(rnd()) * ${f(Math.sin(S.coneHalfAngle))};
        P = vec4(0, 0, 0, mix(${S.life.map(f)}, rnd()) * (V.w == 0. ? rnd() : 1.));
        V = vec4(vec3(s * cos(a), s * sin(a), sqrt(1. - s * s)) * mix(${S.speed.map(f)}, rnd()), 1);
      }
      V.z -= ${f(S.gravity)} * dt; V.xyz *= 1. - ${f(S.drag)} * dt;
      P += vec4(V.xyz, -1) * dt;
      vec2 g = clamp((P.xy + ${f(grid.extent / 2)}) / ${f(grid.cell)}, 0., ${f(grid.size - 1.01)}), t = fract(g);
      ivec2 c = ivec2(g);
      vec2 west = vec2(h(c), h(c + ivec2(0, 1))), east = vec2(h(c + ivec2(1, 0)), h(c + 1)), row = mix(west, east, t.x);
      float z = mix(row.x, row.y, t.y);
      if (P.z < z) {
        vec3 n = normalize(vec3(mix(west.x - east.x, west.y - east.y, t.y), row.x - row.y, ${f(grid.cell)}));
        P.z = z;
        V.xyz = (V.xyz - ${f(1 + S.restitution)} * min(dot(V.xyz, n), 0.) * n) * (1. - ${f(S.friction)} * dt);
      }
    }`,
  );
  const distance = Math.hypot(S.eyeDistance, S.eyeHeight),
    focal = 1 / Math.tan(S.fovY / 2);
  const cos = f(S.eyeDistance / distance),
    sin = f(S.eyeHeight / distance);
  const draw = program(
    gl,
    `uniform sampler2D pos;
    void main() {
      vec3 p = texelFetch(pos, ivec2(gl_VertexID % ${W}, gl_VertexID / ${W}), 0).xyz;
      gl_Position = vec4(p.x * ${f((focal * S.height) / S.width)}, (p.y * ${sin} + p.z * ${cos}) * ${f(focal)}, 0, ${f(distance)} + p.y * ${cos} - p.z * ${sin});
      gl_PointSize = ${f(S.pointPx)};
    }`,
    `out vec4 color;
    void main() { color = vec4(${S.color.slice(0, 3).map(f)}, 1) * ${f(S.color[3])} * (1. - smoothstep(.1, .5, length(gl_PointCoord - .5))); }`,
  );
  gl.useProgram(step);
  ["pos", "vel", "heights"].forEach((name, unit) => gl.uniform1i(gl.getUniformLocation(step, name), unit));
  const dtAt = gl.getUniformLocation(step, "dt"),
    tickAt = gl.getUniformLocation(step, "tick");
  gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);

  let tick = 0;
  const pass = (p, fbo, w, h) => {
    states[tick & 1].textures.forEach((t, i) => (gl.activeTexture(gl.TEXTURE0 + i), gl.bindTexture(gl.TEXTURE_2D, t)));
    gl.bindFramebuffer(gl.FRAMEBUFFER, fbo);
    gl.viewport(0, 0, w, h);
    gl.useProgram(p);
  };
  const update = (dt) => {
    pass(step, states[~tick & 1].fbo, W, H);
    gl.disable(gl.BLEND);
    gl.uniform1f(dtAt, dt);
    gl.uniform1ui(tickAt, tick++);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  };
  const one = new Float32Array(4);
  return {
    gl,
    warmStep: 0.25,
    alive: () => count,
    update(dt) {
      update(dt);
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.FLOAT, one); // wait for this target, not only for the canvas
    },
    frame(dt) {
      update(dt);
      pass(draw, null, S.width, S.height);
      gl.clear(gl.COLOR_BUFFER_BIT);
      gl.enable(gl.BLEND);
      gl.drawArrays(gl.POINTS, 0, count);
    },
  };
}

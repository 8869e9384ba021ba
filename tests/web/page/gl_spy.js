// Watches a WebGL context from outside.

const NAMES = `ACTIVE_TEXTURE ARRAY_BUFFER_BINDING BLEND BLEND_COLOR BLEND_DST_ALPHA BLEND_DST_RGB BLEND_EQUATION_ALPHA
  BLEND_EQUATION_RGB BLEND_SRC_ALPHA BLEND_SRC_RGB COLOR_CLEAR_VALUE COLOR_WRITEMASK COPY_READ_BUFFER_BINDING
  COPY_WRITE_BUFFER_BINDING CULL_FACE CULL_FACE_MODE CURRENT_PROGRAM DEPTH_CLEAR_VALUE DEPTH_FUNC DEPTH_RANGE DEPTH_TEST
  DEPTH_WRITEMASK DITHER DRAW_BUFFER0 DRAW_FRAMEBUFFER_BINDING ELEMENT_ARRAY_BUFFER_BINDING FRONT_FACE PACK_ALIGNMENT
  PACK_ROW_LENGTH PIXEL_PACK_BUFFER_BINDING PIXEL_UNPACK_BUFFER_BINDING POLYGON_OFFSET_FILL RASTERIZER_DISCARD READ_BUFFER
  READ_FRAMEBUFFER_BINDING RENDERBUFFER_BINDING SAMPLE_ALPHA_TO_COVERAGE SCISSOR_BOX SCISSOR_TEST STENCIL_TEST
  STENCIL_WRITEMASK UNIFORM_BUFFER_BINDING UNPACK_ALIGNMENT UNPACK_FLIP_Y_WEBGL UNPACK_PREMULTIPLY_ALPHA_WEBGL
  UNPACK_ROW_LENGTH UNPACK_SKIP_ROWS VERTEX_ARRAY_BINDING VIEWPORT`.split(/\s+/);

function stateOf(gl) {
  const plain = (value) => (value?.length ? [...value].join() : value);
  const state = new Map(NAMES.map((name) => [name, plain(gl.getParameter(gl[name]))]));
  for (let unit = 0; unit < 16; unit++) {
    gl.activeTexture(gl.TEXTURE0 + unit);
    for (const name of ["TEXTURE_BINDING_2D", "SAMPLER_BINDING"])
      state.set(`${name} ${unit}`, gl.getParameter(gl[name]));
    for (const name of ["UNIFORM_BUFFER_BINDING", "UNIFORM_BUFFER_SIZE"])
      state.set(`${name} ${unit}`, gl.getIndexedParameter(gl[name], unit));
  }
  gl.activeTexture(state.get("ACTIVE_TEXTURE"));
  return state;
}

/** Returns a function that names whatever has changed since. */
export function watchState(gl) {
  const before = stateOf(gl);
  return () => [...stateOf(gl)].filter(([name, value]) => value !== before.get(name)).map(([name]) => name);
}

/** Leaves the context as an awkward host might. Returns a function that puts back what Cesium does not reset. */
export function disturb(gl) {
  const buffer = gl.createBuffer();
  gl.bindBuffer(gl.UNIFORM_BUFFER, buffer);
  gl.bufferData(gl.UNIFORM_BUFFER, 1024, gl.STATIC_DRAW);
  gl.bindBufferRange(gl.UNIFORM_BUFFER, 1, buffer, 256, 64);
  gl.bindSampler(0, gl.createSampler());
  gl.activeTexture(gl.TEXTURE2);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.bindVertexArray(gl.createVertexArray());
  gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, gl.createBuffer());
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
  gl.pixelStorei(gl.UNPACK_ROW_LENGTH, 3);
  gl.enable(gl.RASTERIZER_DISCARD);
  return () => {
    gl.bindSampler(0, null);
    gl.bindVertexArray(null);
    gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, null);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.pixelStorei(gl.UNPACK_ROW_LENGTH, 0);
    gl.disable(gl.RASTERIZER_DISCARD);
  };
}

/** Counts the objects made from now on, and keeps those that are not yet deleted. */
export function watchObjects(gl) {
  const seen = { made: 0, live: new Set() };
  for (const kind of ["Buffer", "Framebuffer", "Program", "Shader", "Texture", "VertexArray"]) {
    const [create, remove] = [gl[`create${kind}`].bind(gl), gl[`delete${kind}`].bind(gl)];
    gl[`create${kind}`] = (...parameters) => {
      const object = create(...parameters);
      seen.made++;
      seen.live.add(object);
      return object;
    };
    gl[`delete${kind}`] = (object) => {
      seen.live.delete(object);
      remove(object);
    };
  }
  return seen;
}

export function hideExtensions(gl, ...names) {
  const [supported, get] = [gl.getSupportedExtensions(), gl.getExtension.bind(gl)];
  gl.getSupportedExtensions = () => supported.filter((name) => !names.includes(name));
  gl.getExtension = (name) => (names.includes(name) ? null : get(name));
}

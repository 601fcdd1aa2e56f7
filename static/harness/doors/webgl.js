// WebGL. Every graphics card gives the same account of itself, and drawing is dropped as for 2D.
import { page, words, wrap } from "../frame/patch.js";
import { config } from "../frame/session.js";
import { traceMethod } from "./drawing.js";
import { isLoadingImage } from "./images.js";
import { changingState, painting, readingPixels, readingState, surfaceOf } from "./surfaces.js";

const GL_PAINTING =
  /^(clear|clearBuffer\w+|draw(Arrays|Elements|RangeElements)\w*|blitFramebuffer|flush|finish)$/;
/** Only later drawing shows what these did, and on the server there is none. */
const GL_FEEDING = /^(uniform(Matrix)?[1-4]\w+|bufferSubData|texSubImage[23]D|generateMipmap)$/;
/** Of what these change, GL_STATE_READING shows all that drawing does not. */
const GL_STATE = new RegExp(
  `^(${words(`activeTexture bind(Buffer|Framebuffer|Renderbuffer|Sampler|Texture|VertexArray)\\w*
    blend\\w+ bufferData clear(Color|Depth|Stencil) colorMask copyTex\\w+ cullFace depth\\w+
    (dis|en)able(VertexAttribArray)? drawBuffers framebuffer\\w+ frontFace invalidate\\w+ lineWidth
    pixelStorei polygonOffset readBuffer renderbufferStorage\\w* scissor stencil\\w+
    tex(Image|Parameter|Storage)\\w+ useProgram vertexAttrib\\w+ viewport`).join("|")})$`,
);
const GL_STATE_READING = `checkFramebufferStatus getBufferParameter
  getFramebufferAttachmentParameter getIndexedParameter getParameter getRenderbufferParameter
  getTexParameter getVertexAttrib getVertexAttribOffset isBuffer isEnabled isFramebuffer isProgram
  isRenderbuffer isShader isTexture isVertexArray`;

/** Limits that nearly every card reaches. */
const GL_PARAMETERS = {
  ...{ MAX_TEXTURE_SIZE: 4096, MAX_CUBE_MAP_TEXTURE_SIZE: 4096, MAX_RENDERBUFFER_SIZE: 4096 },
  ...{
    MAX_TEXTURE_IMAGE_UNITS: 16,
    MAX_VERTEX_TEXTURE_IMAGE_UNITS: 16,
    MAX_COMBINED_TEXTURE_IMAGE_UNITS: 32,
  },
  ...{ MAX_VERTEX_ATTRIBS: 16, MAX_VERTEX_UNIFORM_VECTORS: 256, MAX_FRAGMENT_UNIFORM_VECTORS: 224 },
  ...{ MAX_VARYING_VECTORS: 15, MAX_SAMPLES: 4, VENDOR: "WebKit", RENDERER: "WebKit WebGL" },
};

/** Extensions that nearly every card has. The rest would set players apart, or take real time. */
const GL_EXTENSIONS = words(`ANGLE_instanced_arrays EXT_blend_minmax EXT_color_buffer_float
  EXT_color_buffer_half_float EXT_frag_depth EXT_shader_texture_lod EXT_sRGB EXT_float_blend
  EXT_texture_filter_anisotropic OES_element_index_uint OES_standard_derivatives OES_texture_float
  OES_texture_float_linear OES_texture_half_float OES_texture_half_float_linear
  OES_vertex_array_object WEBGL_color_buffer_float WEBGL_depth_texture WEBGL_draw_buffers
  WEBGL_lose_context`);

/** @param {any} prototype */
function installAccount(prototype) {
  const fixed = new Map(
    Object.entries(GL_PARAMETERS).map(([name, value]) => [prototype[name], value]),
  );
  fixed.delete(undefined);
  wrap(prototype, "getParameter", (get) => {
    return function (parameter) {
      return fixed.get(parameter) ?? get.call(this, parameter);
    };
  });
  wrap(prototype, "getSupportedExtensions", (get) => {
    return function () {
      const supported = get.call(this);
      return GL_EXTENSIONS.filter((name) => supported?.includes(name));
    };
  });
  wrap(prototype, "getExtension", (get) => {
    return function (name) {
      const extension = GL_EXTENSIONS.includes(name) ? get.call(this, name) : null;
      for (const draw of ["drawArraysInstancedANGLE", "drawElementsInstancedANGLE"])
        if (extension?.[draw] && !Object.hasOwn(extension, draw))
          extension[draw] = painting(extension[draw].bind(extension)).bind(this);
      return extension;
    };
  });
  wrap(prototype, "getError", () => () => 0);
  wrap(prototype, "clientWaitSync", () => () => prototype.ALREADY_SIGNALED);
  wrap(prototype, "getSyncParameter", () => () => prototype.SIGNALED);
}

/**
 * Browsers list a program's uniforms in different orders, so here they go by name. Uniform blocks
 * refer to the browser's own numbers, so a program that has one is left alone.
 * @param {any} prototype
 */
function installUniformOrder(prototype) {
  /** @type {WeakMap<WebGLProgram, WebGLActiveInfo[]>} */
  const uniformsOf = new WeakMap();
  wrap(prototype, "linkProgram", (link) => {
    return function (program) {
      uniformsOf.delete(program);
      link.call(this, program);
    };
  });
  wrap(prototype, "getActiveUniform", (get) => {
    return function (program, index) {
      if (!uniformsOf.has(program)) {
        const length = this.getProgramParameter(program, this.ACTIVE_UNIFORMS);
        const uniforms = Array.from({ length }, (_, i) => get.call(this, program, i));
        const blocks = this.ACTIVE_UNIFORM_BLOCKS;
        if (!blocks || !this.getProgramParameter(program, blocks))
          uniforms.sort((a, b) => (a.name < b.name ? -1 : 1));
        uniformsOf.set(program, uniforms);
      }
      return uniformsOf.get(program)?.[index] ?? null;
    };
  });
}

/**
 * Many games ask for each location on every frame, and a browser takes long to answer.
 * @param {any} prototype @param {string} name
 */
function rememberLocations(prototype, name) {
  /** @type {WeakMap<WebGLProgram, Map<string, unknown>>} */
  const locationsOf = new WeakMap();
  wrap(prototype, "linkProgram", (link) => {
    return function (program) {
      link.call(this, program);
      locationsOf.set(program, new Map());
    };
  });
  wrap(prototype, name, (find) => {
    return function (program, variable) {
      const known = locationsOf.get(program);
      if (!known) return find.call(this, program, variable);
      if (!known.has(variable)) known.set(variable, find.call(this, program, variable));
      return known.get(variable);
    };
  });
}

/** @param {any} prototype */
function installGl(prototype) {
  for (const name of words(GL_STATE_READING)) wrap(prototype, name, readingState);
  installAccount(prototype);
  installUniformOrder(prototype);
  rememberLocations(prototype, "getUniformLocation");
  rememberLocations(prototype, "getAttribLocation");
  for (const name of ["texImage2D", "texSubImage2D"])
    wrap(prototype, name, (upload) => {
      return function (...args) {
        const source = args.at(-1);
        surfaceOf(this).takeFrom(source);
        if (!isLoadingImage(source)) upload.apply(this, args);
      };
    });
  for (const name of words("readPixels getBufferSubData getUniform"))
    wrap(prototype, name, readingPixels);
  for (const name of Object.keys(prototype)) {
    if (!/^[a-z]/.test(name)) continue;
    const feeds = GL_FEEDING.test(name);
    const paints = GL_PAINTING.test(name);
    if (paints || (feeds && config.unseen)) wrap(prototype, name, painting);
    else if (feeds || GL_STATE.test(name)) wrap(prototype, name, changingState);
    if (config.trace && (paints || feeds || name === "bufferData")) traceMethod(prototype, name);
  }
}

export function installWebgl() {
  for (const kind of [page.WebGLRenderingContext, page.WebGL2RenderingContext])
    if (kind) installGl(kind.prototype);
}

// What the passes for shapes are told, as GLSL and C++ alike. See render/src/shapes/shape_pass.hpp.

/// One draw that fills records.
struct Shape {
  uint firstRecord;
  uint recordCount;
  uint recordWidth;  // Of the textures.
  float time;
  vec2 angle;  // Radians, drawn like a launcher's numbers.
  vec2 spin;
  vec3 axis;  // 0 for a random one.
  float roll;
  vec2 sides;  // Of a texture, as shares of the size. A mesh's height is the second.
  float stretch;
  int additive;
  uint firstCell;  // In the atlas: see `Atlas::Entry`.
  uint frames;     // 0 with no texture.
  float fps;       // Negative for once in a life.
  int randomStart;
  int fadesFrames;
  float trailSeconds;
  float tailSize;
  float tailOpacity;
  float newestSampleAge;  // Of the history, in seconds.
  float sampleSpacing;
  uint samples;
  uint newestSample;  // Which of the layers it is.
  uint layerSlots;
  uint firstLayerSlot;
  uvec2 unused;
};

/// One frame, for the passes that draw records. Pixels count from the lower left corner.
struct Stage {
  Horizon fan;
  // What a step in the scene adds to x times w, to y times w, to w, and to the host's distance.
  vec4 perEast;
  vec4 perNorth;
  vec4 perUp;
  vec3 right;  // The step that is one pixel at w = 1.
  float distancePerMetre;
  vec3 up;
  float pixelsPerMetre;
  vec3 sun;
  int hasDistances;
  vec3 sunColor;
  float width;
  vec3 shadeColor;
  float height;
  vec3 unused;
  float mostSlack;  // See `hiddenWithin` in look.glsl.
};

// The kinds of a card's record.
const uint kNoCard = 0u;
const uint kGaussianCard = 1u;
const uint kTexturedCard = 2u;
const uint kTrailPoint = 3u;  // Joined to the next record.
const uint kTrailEnd = 4u;

/// A distance times this is a float depth buffer's value.
const float kDepthPerDistance = 1e-18f;

// How far a card reaches, from its record, as GLSL and C++ alike.

/// In sigmas. A Gaussian ends where it is half an 8-bit step, and a hundredth of its peak.
float gaussianReach(float strength) { return sqrt(2.0f * log(max(500.0f * strength, 100.0f))); }

/// The depth, in the metres of a pixel, over which a card fades into what hides it.
float softPixels(uint kind, vec4 form) { return form.w * (kind == kTexturedCard ? 0.5f : 1.25f); }

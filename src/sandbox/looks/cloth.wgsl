// Lights cloth. The fields of `Finish` are explained in `material.rs`.

struct Finish {
    weave_size: f32,
    mottle_size: f32,
    roughness: vec2<f32>,
    gloss: f32,
    tint: f32,
    fuzz: f32,
    softness: f32,
    glow: f32,
    sheerness: f32,
    body: f32,
    pattern: f32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> finish: Finish;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var weave_tile: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var weave_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(103) var mottle_tile: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(104) var mottle_sampler: sampler;

// Threads fade before they are as fine as the pixels, with which they would make a moiré.
const WEAVE_BLUR: f32 = 0.4;
// Brighter light than this is eased towards white, and not cut off there.
const SHOULDER: f32 = 0.75;

// The columns are the weft, the warp and the normal. `place` is in the weave.
fn thread_axes(position: vec3<f32>, place: vec2<f32>, normal: vec3<f32>) -> mat3x3<f32> {
    let across = dpdx(place);
    let down = dpdy(place);
    let along_warp = dpdy(position) * across.x - dpdx(position) * down.x;
    let along_weft = dpdx(position) * down.y - dpdy(position) * across.y;
    let side = sign(across.x * down.y - down.x * across.y);
    let weft = along_weft - normal * dot(along_weft, normal);
    let warp = along_warp - normal * dot(along_warp, normal);
    // On the tip of a hem the place does not change, and both come out as zero.
    return mat3x3(weft * side / max(length(weft), 1e-15), warp * side / max(length(warp), 1e-15), normal);
}

// The GGX distribution, with a roughness of its own along each thread.
fn highlight(halfway: vec3<f32>, axes: mat3x3<f32>, roughness: vec2<f32>) -> f32 {
    let stretched = (halfway * axes) / vec3(roughness, 1.0);
    let spread = max(dot(stretched, stretched), 1.0);
    return 1.0 / (PI * roughness.x * roughness.y * spread * spread);
}

// The share of the key light that arrives at the side of the sheet that faces it.
fn sheet_unshadowed(in: VertexOutput, normal: vec3<f32>) -> f32 {
    let towards = lights.directional_lights[KEY].direction_to_light;
    let slant = dot(normal, towards);
    // A sheet shadows itself in specks where light grazes it, so there the shadow is looked up farther off.
    let away = normal * sign(slant) * (1.5 - 0.7 * abs(slant));
#ifdef SHADOW_FILTER_METHOD_HARDWARE_2X2
    // One lookup would show the map's texels as steps along every fold.
    let axes = orthonormalize(towards);
    let sides = unshadowed(in, away + axes * vec3(0.3, -0.18, 0.0)) + unshadowed(in, away + axes * vec3(-0.3, -0.18, 0.0));
    return (sides + unshadowed(in, away + axes[1] * 0.35)) / 3.0;
#else
    return unshadowed(in, away);
#endif
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let surface = pbr_input_from_standard_material(in, is_front);
    let weave = textureSampleBias(weave_tile, weave_sampler, in.uv_b / finish.weave_size, WEAVE_BLUR);
    let mottle = textureSample(mottle_tile, mottle_sampler, in.uv_b / finish.mottle_size);
    var axes = thread_axes(in.world_position.xyz, in.uv_b, surface.N);
    // Where it turns within a pixel, as a hem does, a narrow highlight would sparkle.
    let turn = fwidth(in.world_normal);
    let roughness = sqrt(finish.roughness * finish.roughness + min(dot(turn, turn), 0.5));
    let base = alpha_discard(surface.material, surface.material.base_color);
    if (surface.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) != 0u {
        return main_pass_post_lighting_processing(surface, base);
    }

    // A tile holds two slopes and a shade, each with 0 at a half, and a paleness.
    let detail = 2.0 * (weave.rgb + mottle.rgb - 1.0);
    let normal = normalize(axes * vec3(-detail.xy, 1.0));
    axes = mat3x3(axes[0] + normal * detail.x, axes[1] + normal * detail.y, normal);
    let dye = mix(base.rgb, vec3(0.7), finish.pattern * (weave.a + mottle.a)) * (1.0 + finish.pattern * detail.z);
    let brightest = max(max(dye.r, dye.g), max(dye.b, 1e-3));
    let hue = dye / sqrt(brightest);
    let facing = clamp(abs(dot(normal, surface.V)), 0.05, 1.0);
    let rim = (1.0 - facing) * (1.0 - facing);
    let matte = dye * finish.body + mix(hue, vec3(sqrt(brightest)), 0.25) * finish.fuzz * rim;
    let mirror = mix(vec3(1.0), hue, finish.tint) * finish.gloss;

    // More of the ambient light comes from above than from the floor.
    let sky = smoothstep(-0.1, 0.7, reflect(-surface.V, normal).y);
    var light = lights.ambient_color.rgb * (matte * (0.85 + 0.45 * normal.y) + mirror * 2.0 * sky);
    // The layers of a sheer cloth are blended in no order, which shows least if they are lit alike.
    var lamps = stage_lamps(vec3(max(sheet_unshadowed(in, surface.N), 2.0 * finish.sheerness)));
    for (var index = 0; index < 3; index += 1) {
        let towards = lamps[index][1];
        let slant = dot(surface.N, towards);
        let cosine = dot(normal, towards);
        // Nothing shows where the lookup changes sides.
        let front = smoothstep(0.0, 0.25, slant) * saturate((cosine + finish.softness) / (1.0 + finish.softness));
        let halfway = normalize(towards + surface.V);
        let grazing = pow(1.0 - saturate(dot(halfway, towards)), 5.0);
        let shine = highlight(halfway, axes, roughness) / (4.0 * (front + facing - front * facing));
        let reflected = matte / PI + mirror * (1.0 + 4.0 * grazing) * shine;
        let passed = dye * finish.body * finish.glow * saturate(-slant) / PI;
        light += lamps[index][0] * (reflected * front + passed);
    }

    light *= view.exposure;
    let over = max(light - SHOULDER, vec3(0.0));
    light += over * ((1.0 - SHOULDER) / (1.0 - SHOULDER + over) - 1.0);
    // Seen at a slant, threads hide the gaps between them.
    let opacity = base.a * min((1.0 - finish.sheerness) / sqrt(facing), 1.0);
    return main_pass_post_lighting_processing(surface, vec4(light, opacity));
}

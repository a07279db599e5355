// Lights the floor and the colliders. They fill most of the view, and need little of Bevy's lighting.

// The share of the key light that is left in a shadow, and then the strength of a highlight.
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> finish: vec4<f32>;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let surface = pbr_input_from_standard_material(in, is_front);
    let colour = surface.material.base_color.rgb;
    // Where light grazes a mesh, its shadow on itself shows the flat faces.
    let ungrazed = smoothstep(0.05, 0.35, dot(surface.N, lights.directional_lights[KEY].direction_to_light));
    var lamps = stage_lamps(mix(finish.rgb, vec3(1.0), ungrazed * unshadowed(in, surface.N)));
    var light = lights.ambient_color.rgb * colour;
    for (var index = 0; index < 3; index += 1) {
        let towards = lamps[index][1];
        let shine = finish.w * pow(max(dot(surface.N, normalize(towards + surface.V)), 1e-3), 30.0);
        light += lamps[index][0] * saturate(dot(surface.N, towards)) * (colour / PI + shine);
    }
    return main_pass_post_lighting_processing(surface, vec4(light * view.exposure, 1.0));
}

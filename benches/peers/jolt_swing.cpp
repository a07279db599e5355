// The swing, or a drop on a sphere, on Jolt's soft bodies:
//     jolt_swing swing|sphere N FRAMES SUBSTEPS THREADS rigid|tethers|elastic [FRAMES_FILE]
// Prints seconds a frame and mean stretch. With a file, writes every frame's positions to it as f32.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/RegisterTypes.h>

#include <chrono>
#include <cstdio>
#include <string>

using namespace JPH;

// As in Drape's drop. Lengths are in metres.
constexpr float RADIUS = 0.25f, DROP = 0.2f, THICKNESS = 0.002f, FRICTION = 0.5f;

static Ref<SoftBodySharedSettings> sheet(int n, float k, bool hangs, bool tethers) {
    Ref<SoftBodySharedSettings> s = new SoftBodySharedSettings;
    const float d = 1.0f / (n - 1);
    auto share = [n](int i) { return i == 0 || i == n - 1 ? 0.5f : 1.0f; };
    auto spring = [&](int a, int b, float stiffness) { s->mEdgeConstraints.emplace_back(a, b, 1 / stiffness); };
    for (int j = 0; j < n; ++j)
        for (int i = 0; i < n; ++i) {
            const int p = j * n + i;
            const bool pinned = hangs && (p == 0 || p == n - 1);
            const float inverse_mass = pinned ? 0 : 1 / (0.2f * d * d * share(i) * share(j));
            s->mVertices.emplace_back(Float3(i * d - 0.5f, 0, j * d - 0.5f), Float3(0, 0, 0), inverse_mass);
            if (tethers && !pinned) s->mLRAConstraints.emplace_back(2 * i < n ? 0 : n - 1, p, 0);
            if (i + 1 < n) spring(p, p + 1, k * share(j));
            if (j + 1 < n) spring(p, p + n, k * share(i));
            if (i + 1 < n && j + 1 < n) {
                spring(p, p + n + 1, 100);
                spring(p + 1, p + n, 100);
                s->AddFace(SoftBodySharedSettings::Face(p, p + n, p + 1));
                s->AddFace(SoftBodySharedSettings::Face(p + 1, p + n, p + n + 1));
            }
        }
    s->CalculateEdgeLengths();
    s->CalculateLRALengths();
    s->Optimize();
    return s;
}

int main(int argc, char **argv) {
    if (argc < 7) return 2;
    const bool hangs = std::string(argv[1]) == "swing";
    const int n = atoi(argv[2]), frame_count = atoi(argv[3]), substeps = atoi(argv[4]), threads = atoi(argv[5]);
    const std::string mode = argv[6];
    // A tether needs a pin to start from.
    if (mode == "tethers" && !hangs) return 2;
    FILE *frames = argc > 7 ? fopen(argv[7], "wb") : nullptr;
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
    TempAllocatorImpl scratch(64 << 20);
    JobSystemThreadPool jobs(cMaxPhysicsJobs, cMaxPhysicsBarriers, threads - 1);
    BroadPhaseLayerInterfaceTable layers(1, 1);
    layers.MapObjectToBroadPhaseLayer(0, BroadPhaseLayer(0));
    ObjectLayerPairFilterTable pairs(1);
    if (!hangs) pairs.EnableCollision(0, 0);
    ObjectVsBroadPhaseLayerFilterTable filter(layers, 1, pairs, 1);
    PhysicsSystem world;
    world.Init(16, 0, 16, 16, layers, filter, pairs);

    // 910 N/m is the thread that gives Drape's stretch of 1000 N/m beside diagonals of 100.
    const float k = mode == "elastic" ? 910 : 1e6;
    SoftBodyCreationSettings settings(sheet(n, k, hangs, mode == "tethers"), RVec3::sZero(), Quat::sIdentity(), 0);
    settings.mNumIterations = substeps;
    settings.mLinearDamping = 0;
    settings.mUpdatePosition = settings.mAllowSleeping = false;
    if (!hangs) {
        const RVec3 centre(0, -RADIUS - DROP, 0);
        BodyCreationSettings ball(new SphereShape(RADIUS), centre, Quat::sIdentity(), EMotionType::Static, 0);
        // Jolt takes the geometric mean of the two.
        ball.mFriction = settings.mFriction = FRICTION;
        settings.mVertexRadius = THICKNESS;
        world.GetBodyInterface().CreateAndAddBody(ball, EActivation::DontActivate);
    }
    Body *body = world.GetBodyInterface().CreateSoftBody(settings);
    world.GetBodyInterface().AddBody(body->GetID(), EActivation::Activate);
    const auto &x = static_cast<SoftBodyMotionProperties *>(body->GetMotionProperties())->GetVertices();

    double seconds = 0, stretch = 0;
    for (int frame = 0; frame < frame_count; ++frame) {
        const auto start = std::chrono::steady_clock::now();
        world.Update(1.0f / 60, 1, &scratch, &jobs);
        seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        // In this order `max` passes a NaN on, so a run that has blown up cannot seem free of stretch.
        auto measure = [&](int a, int b) { stretch += std::max((x[a].mPosition - x[b].mPosition).Length() * (n - 1.0) - 1, 0.0); };
        for (int j = 0; j < n; ++j)
            for (int i = 0; i + 1 < n; ++i) measure(j * n + i, j * n + i + 1), measure(i * n + j, i * n + j + n);
        if (frames)
            for (const auto &vertex : x) fwrite(vertex.mPosition.mF32, sizeof(float), 3, frames);
    }
    if (frames) fclose(frames);
    printf("%g %g\n", seconds / frame_count, stretch / (2.0 * n * (n - 1) * frame_count));
}

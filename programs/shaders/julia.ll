; A pixel shader that draws a Julia set. Attribute 0 is the point of the plane, and s0 and s1 hold the constant c.
; llc-22 -mcpu=gfx1100 -filetype=obj julia.ll -o julia-gfx1100.o
target triple = "amdgcn--amdpal"

define amdgpu_ps void @julia(float inreg %cx, float inreg %cy, i32 inreg %primitives, <2 x float> %barycentrics) {
entry:
  %i = extractelement <2 x float> %barycentrics, i32 0
  %j = extractelement <2 x float> %barycentrics, i32 1
  %px = call float @llvm.amdgcn.lds.param.load(i32 0, i32 0, i32 %primitives)
  %py = call float @llvm.amdgcn.lds.param.load(i32 1, i32 0, i32 %primitives)
  %x.along.i = call float @llvm.amdgcn.interp.inreg.p10(float %px, float %i, float %px)
  %y.along.i = call float @llvm.amdgcn.interp.inreg.p10(float %py, float %i, float %py)
  %x.start = call float @llvm.amdgcn.interp.inreg.p2(float %px, float %j, float %x.along.i)
  %y.start = call float @llvm.amdgcn.interp.inreg.p2(float %py, float %j, float %y.along.i)
  br label %step

step:
  %x = phi float [ %x.start, %entry ], [ %x.next, %step ]
  %y = phi float [ %y.start, %entry ], [ %y.next, %step ]
  %steps = phi i32 [ 0, %entry ], [ %steps.next, %step ]
  %xx = fmul float %x, %x
  %yy = fmul float %y, %y
  %xy = fmul float %x, %y
  %real = fsub float %xx, %yy
  %imaginary = fadd float %xy, %xy
  %x.next = fadd float %real, %cx
  %y.next = fadd float %imaginary, %cy
  %steps.next = add i32 %steps, 1
  %norm = fadd float %xx, %yy
  %is.inside = fcmp olt float %norm, 4.0
  %has.time = icmp ult i32 %steps.next, 256
  %again = and i1 %is.inside, %has.time
  br i1 %again, label %step, label %shade

shade:
  %count = uitofp i32 %steps.next to float
  %red = fmul float %count, 0.00390625
  %green = call float @llvm.sqrt.f32(float %red)
  %blue = call float @llvm.sqrt.f32(float %green)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %red, float %green, float %blue, float 1.0, i1 true, i1 true)
  ret void
}

!amdgpu.pal.metadata.msgpack = !{!0}
; { amdpal.version: [3, 0] }
!0 = !{!"\81\AEamdpal.version\92\03\00"}

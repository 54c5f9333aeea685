extends SceneTree
## Draws one scene into a PNG, much as the editor shows it: at rest, with only tool scripts.
##
## FLAGPOST_JOB names a JSON file of `scene`, `picture`, `answer` and `frame`. A frame is the corner
## and size of what is shown: four numbers in 2D and six in 3D. The given one is kept if the scene
## fits in it, and else grows. The answer has the frame that was used, or a `problem`.

const LARGEST := Vector2(1280, 960)
const SIZE_3D := Vector2i(960, 640)
const MOST_ZOOM := 8.0
const MARGIN := 0.04
const FIELD_OF_VIEW := 25.0

var _job: Dictionary
var _turned := Basis.looking_at(Vector3(-0.55, -0.55, -0.8))  # the camera's orientation
var _view := SubViewport.new()
var _nodes: Array[Node] = []
var _screen := Vector2(
	ProjectSettings.get_setting("display/window/size/viewport_width"),
	ProjectSettings.get_setting("display/window/size/viewport_height")
)


func _initialize() -> void:
	_job = JSON.parse_string(FileAccess.get_file_as_string(OS.get_environment("FLAGPOST_JOB")))
	# Scripts can still name an autoload, but none gets ready, to take the screen or the mouse.
	for autoload in root.get_children():
		root.remove_child(autoload)
	seed(1)
	Engine.time_scale = 0
	paused = true
	await process_frame
	var answer = await _draw_scene()
	var file := FileAccess.open(_job.answer, FileAccess.WRITE)
	file.store_string(JSON.stringify(answer, "", true, true))
	file.close()
	quit()


func _draw_scene() -> Dictionary:
	var packed := load(_job.scene) as PackedScene
	var scene := packed.instantiate() if packed else null
	if scene == null:
		return {"problem": "unloadable"}
	for node in [scene] + scene.find_children("*", "", true, false):
		_still(node)
	_view.own_world_3d = true
	_view.size = _screen
	_view.size_2d_override = _screen  # anchors keep to the game's screen, whatever is framed
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	_view.canvas_item_default_texture_filter = root.canvas_item_default_texture_filter
	_view.canvas_item_default_texture_repeat = root.canvas_item_default_texture_repeat
	_view.gui_embed_subwindows = true
	root.add_child(_view)
	_view.add_child(scene)
	await _settle()
	_collect(_view)
	var frame := _frame_3d()
	if frame.is_empty():
		frame = _frame_2d()
	if frame.is_empty():
		return {"problem": "empty"}
	await _settle()
	var image := _view.get_texture().get_image()
	image.convert(Image.FORMAT_RGB8)
	image.save_png(_job.picture)
	return {"frame": frame}


func _still(node: Node) -> void:
	var script := node.get_script() as Script
	if script and not script.is_tool():
		node.set_script(null)
	if node is Camera2D:
		node.enabled = false
	elif node is AnimationPlayer:
		node.autoplay = ""
	elif node is Window:
		node.force_native = false
	elif node is GPUParticles2D or node is GPUParticles3D:
		node.emitting = false  # they would differ from one run to the next
	elif node is CPUParticles2D or node is CPUParticles3D:
		node.emitting = false


func _settle() -> void:
	for _frame in 3:
		await process_frame
	RenderingServer.force_draw(false)  # a window that is covered draws nothing by itself


func _collect(parent: Node) -> void:
	for node in parent.get_children():
		if node is Viewport or ("visible" in node and not node.visible):
			continue
		_nodes.append(node)
		_collect(node)


func _frame_2d() -> Array:
	var rects: Array[Rect2] = []
	for node in _nodes:
		if node is CanvasItem and _rect_of(node).has_area():
			rects.append(node.get_global_transform_with_canvas() * _rect_of(node))
	var given: Array = _job.frame
	if rects.is_empty():
		return []
	var bounds: Rect2 = rects.reduce(func(all: Rect2, one: Rect2): return all.merge(one))
	var frame := bounds.grow(maxf(bounds.size.x, bounds.size.y) * MARGIN)
	var screen := Rect2(Vector2.ZERO, _screen)
	if screen.encloses(bounds) and bounds.get_area() > screen.get_area() / 4:
		frame = screen
	frame = Rect2(frame.position.floor(), frame.end.ceil() - frame.position.floor())
	if given.size() == 4:
		var other := Rect2(given[0], given[1], given[2], given[3])
		frame = other if other.encloses(bounds) else other.merge(frame)
	var zoom := minf(LARGEST.x / frame.size.x, LARGEST.y / frame.size.y)
	if zoom > 1:
		zoom = minf(floorf(zoom), MOST_ZOOM)  # whole steps keep pixel art even
	_view.size = (frame.size * zoom).ceil()
	_view.global_canvas_transform = Transform2D(0, Vector2.ONE * zoom, 0, -frame.position * zoom)
	return [frame.position.x, frame.position.y, frame.size.x, frame.size.y]


func _rect_of(item: CanvasItem) -> Rect2:
	if item.has_method("get_used_rect") and item.get("tile_set"):
		var cells: Rect2i = item.get_used_rect()
		if not cells.has_area():
			return Rect2()
		var rect := Rect2(item.map_to_local(cells.position), Vector2.ZERO)
		var last := cells.end - Vector2i.ONE
		for cell in [last, Vector2i(last.x, cells.position.y), Vector2i(cells.position.x, last.y)]:
			rect = rect.expand(item.map_to_local(cell))
		var tile := Vector2(item.tile_set.tile_size)
		return Rect2(rect.position - tile / 2, rect.size + tile)
	if item is Control:
		return Rect2(Vector2.ZERO, item.size)
	if item is Sprite2D:
		return item.get_rect() if item.texture else Rect2()
	# It covers all that an item draws, also from a script. Godot 4.0 and 4.1 may lack it.
	if RenderingServer.has_method("debug_canvas_item_get_rect"):
		return RenderingServer.call("debug_canvas_item_get_rect", item.get_canvas_item())
	return Rect2(item.get_global_transform().affine_inverse().origin, _screen)


func _frame_3d() -> Array:
	var boxes: Array[AABB] = []
	var to_camera := Transform3D(_turned.transposed(), Vector3.ZERO)  # a box along its axes fits most closely
	for node in _nodes:
		if node is GPUParticles3D or node is CPUParticles3D:
			continue
		if node is GeometryInstance3D and node.get_aabb().has_surface():
			boxes.append(to_camera * node.global_transform * node.get_aabb())
		elif node.is_class("GridMap"):
			for cell in node.get_used_cells():
				var corner: Vector3 = node.map_to_local(cell) - node.cell_size / 2
				boxes.append(to_camera * node.global_transform * AABB(corner, node.cell_size))
	if boxes.is_empty():
		return []
	var bounds: AABB = boxes.reduce(func(all: AABB, one: AABB): return all.merge(one))
	var frame := bounds.grow(bounds.get_longest_axis_size() * MARGIN)
	var given: Array = _job.frame
	if given.size() == 6:
		var corner := Vector3(given[0], given[1], given[2])
		var other := AABB(corner, Vector3(given[3], given[4], given[5]))
		frame = other if other.encloses(bounds) else other.merge(frame)
	_view.size = SIZE_3D
	_view.msaa_3d = Viewport.MSAA_4X
	var zoom := minf(SIZE_3D.x / _screen.x, SIZE_3D.y / _screen.y)
	_view.global_canvas_transform = Transform2D(0, Vector2.ONE * zoom, 0, Vector2.ZERO)
	_light(_aim_at(frame))
	var at := frame.position
	return [at.x, at.y, at.z, frame.size.x, frame.size.y, frame.size.z]


## Adds a camera above and to one side, just far enough away to see the whole box.
func _aim_at(box: AABB) -> Camera3D:
	var camera := Camera3D.new()
	camera.fov = FIELD_OF_VIEW
	camera.basis = _turned
	var reach := maxf(box.size.x / SIZE_3D.aspect(), box.size.y) / 2
	var distance := box.size.z / 2 + reach / tan(deg_to_rad(FIELD_OF_VIEW / 2))
	camera.position = _turned * (box.get_center() + Vector3.BACK * distance)
	camera.near = distance / 100
	camera.far = distance + box.size.length()
	_view.add_child(camera)
	camera.make_current()
	return camera


## Lends a sun and surroundings to a scene that has none, as the editor's preview does.
func _light(camera: Camera3D) -> void:
	if not _nodes.any(func(node): return node is Light3D):
		var sun := DirectionalLight3D.new()
		sun.rotation_degrees = Vector3(-55, 10, 0)
		sun.light_energy = 0.8
		_view.add_child(sun)
	if _view.find_world_3d().environment == null:
		camera.environment = Environment.new()
		camera.environment.background_mode = Environment.BG_COLOR
		camera.environment.background_color = Color(0.3, 0.32, 0.36)
		camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
		camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)

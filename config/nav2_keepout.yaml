# Nav2's keep-out filter on the mask of the edits. Add these keys to your nav2_params.yaml.
costmap_filter_info_server:
  ros__parameters:
    type: 0  # keep-out
    filter_info_topic: /keepout_info
    mask_topic: /map_keepout
    base: 0.0
    multiplier: 1.0

# Only for a saved mask; the cleaner's node publishes /map_keepout itself.
keepout_server:
  ros__parameters:
    yaml_filename: final_keepout.yaml
    topic_name: /map_keepout

global_costmap:
  global_costmap:
    ros__parameters:
      filters: [keepout_filter]
      keepout_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        filter_info_topic: /keepout_info

local_costmap:
  local_costmap:
    ros__parameters:
      filters: [keepout_filter]
      keepout_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        filter_info_topic: /keepout_info
